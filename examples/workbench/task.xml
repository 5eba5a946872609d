<?xml version="1.0" encoding="UTF-8"?>
<Actions version="1" scene="workbench.scene.xml"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="../../schemas/actions.xsd">
  <LeftHand>
    <Switch targetObject="Lamp" targetState="ON"/>
  </LeftHand>
  <Parallel>
    <!-- Pour into the mug, and put the bottle back. -->
    <RightHand>
      <PickAndPlace targetObject="Bottle" relativeTo="Table" targetPosition="-0.08 -0.12 0.75" interactionDuration="4">
        <Via fraction="0.25" position="-0.11 -0.17 0.8" rotation="-50 0 0"/>
        <Via fraction="0.45" position="-0.11 -0.21 0.92" rotation="-100 0 0"/>
        <Via fraction="0.6" position="-0.11 -0.21 0.92" rotation="-100 0 0"/>
        <Via fraction="0.8" position="-0.1 -0.16 0.81" rotation="-35 0 0"/>
      </PickAndPlace>
    </RightHand>
    <LeftHand startTime="1.5">
      <PickAndPlace targetObject="Box" relativeTo="Shelf"/>
    </LeftHand>
  </Parallel>
  <RightHand>
    <Shift targetObject="Drawer" targetValue="0.1"/>
  </RightHand>
</Actions>
