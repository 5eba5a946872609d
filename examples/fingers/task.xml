<?xml version="1.0" encoding="UTF-8"?>
<Actions version="1" scene="../workbench/workbench.scene.xml">
  <LeftHand>
    <Switch targetObject="Lamp" targetState="ON"/>
    <PickAndPlace targetObject="Box" relativeTo="Shelf"/>
  </LeftHand>
  <RightHand>
    <PickAndPlace targetObject="Bottle" relativeTo="Table" targetPosition="-0.15 -0.05 0.75"/>
    <Shift targetObject="Drawer" targetValue="0.1"/>
  </RightHand>
</Actions>
