<?xml version="1.0" encoding="UTF-8"?>
<Actions version="1" scene="table.scene.xml">
  <RightHand>
    <PickAndPlace targetObject="Bottle" relativeTo="Table" targetPosition="-0.1 -0.25 0.75"/>
    <Touch targetObject="Button"/>
  </RightHand>
</Actions>
