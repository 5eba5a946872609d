<?xml version="1.0" encoding="UTF-8"?>
<Actions version="1" scene="lift.scene.xml"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="../../schemas/actions.xsd">
  <Bimanual>
    <!-- Stand up with the carton, tilted to spare the wrists, then step across to the bench. -->
    <PickAndPlace targetObject="Carton" relativeTo="Bench" targetPosition="-0.17 -0.62 0.8" reachDuration="1.5" interactionDuration="3.5">
      <Via fraction="0.45" position="-0.2 -1.08 0.81" rotation="0 -15 0"/>
      <Via fraction="0.85" position="-0.18 -0.66 0.84" rotation="0 -12 0"/>
    </PickAndPlace>
  </Bimanual>
</Actions>
