<?xml version="1.0" encoding="UTF-8"?>
<Actions version="1" scene="table.scene.xml">
  <RightHand>
    <PickAndPlace targetObject="Box" relativeTo="Table" targetPosition="-0.1 0.12 0.75"/>
    <PickAndPlace targetObject="Ice" relativeTo="Box"/>
  </RightHand>
</Actions>
