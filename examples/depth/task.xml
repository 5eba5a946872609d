<?xml version="1.0" encoding="UTF-8"?>
<Actions version="1" scene="desk.scene.xml"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="../../schemas/actions.xsd">
  <RightHand>
    <PickAndPlace targetObject="Bottle" relativeTo="Table" targetPosition="-0.12 0 0.75"/>
    <Touch targetObject="Bell"/>
  </RightHand>
</Actions>
