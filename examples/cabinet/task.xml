<?xml version="1.0" encoding="UTF-8"?>
<Actions version="1" scene="cabinet.scene.xml"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="../../schemas/actions.xsd">
  <!-- The left hand opens the door, and shuts it when the right has taken the mug out. -->
  <LeftHand>
    <Rotate targetObject="Cupboard" targetValue="95"/>
  </LeftHand>
  <RightHand>
    <PickAndPlace targetObject="Mug" relativeTo="Counter" targetPosition="0.14 0.02 0.9"/>
  </RightHand>
  <LeftHand>
    <Rotate targetObject="Cupboard" targetValue="0"/>
  </LeftHand>

  <!-- The tea comes forward with its drawer. -->
  <RightHand>
    <Shift targetObject="Drawer" targetValue="0.21"/>
    <PickAndPlace targetObject="Tea" relativeTo="Counter" targetPosition="0.14 -0.18 0.9"/>
    <Shift targetObject="Drawer" targetValue="0"/>
  </RightHand>
</Actions>
