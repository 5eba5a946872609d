<?xml version="1.0" encoding="UTF-8"?>
<Actions version="1" scene="assembly.scene.xml"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="../../schemas/actions.xsd">
  <!-- A block from one bin, and a foot from the other to go on it. -->
  <LeftHand>
    <PickAndPlace targetObject="Block" relativeTo="Bench" targetPosition="-0.2 0.05 0.75" targetRotation="0 0 0"/>
  </LeftHand>
  <RightHand>
    <PickAndPlace targetObject="Foot" relativeTo="Block" targetPosition="0 -0.05 0.045"/>
  </RightHand>

  <!-- The left hand steadies the block while the right drives the nail. -->
  <Parallel>
    <LeftHand>
      <Touch targetObject="Block" hold="parallel"/>
    </LeftHand>
    <Sequential>
      <Touch targetObject="Hammer" release="false"/>
      <Repeat count="3">
        <Touch targetObject="Nail" with="Hammer"/>
      </Repeat>
      <PickAndPlace targetObject="Hammer" relativeTo="Bench" targetPosition="-0.14 -0.34 0.75"/>
    </Sequential>
  </Parallel>

  <!-- The foot goes along with the block. -->
  <LeftHand>
    <PickAndPlace targetObject="Block" relativeTo="Done"/>
  </LeftHand>
</Actions>
