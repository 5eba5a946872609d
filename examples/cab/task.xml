<?xml version="1.0" encoding="UTF-8"?>
<Actions version="1" scene="cab.scene.xml"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="../../schemas/actions.xsd">
  <!-- The left hand steers towards the lorry and keeps the wheel there, while the right lifts the load and tips it. -->
  <Parallel>
    <LeftHand startTime="1">
      <Rotate targetObject="Wheel" site="9-oclock" targetValue="-30" hold="parallel"/>
    </LeftHand>
    <RightHand>
      <Switch targetObject="ParkingBrake" targetState="OFF"/>
      <Switch targetObject="Boom" targetState="neutral" interactionDuration="2">
        <State name="back" fraction="0.5"/>
      </Switch>
      <Look targetObject="LoadDisplay"/>
      <Switch targetObject="Bucket" targetState="forward"/>
    </RightHand>
  </Parallel>
</Actions>
