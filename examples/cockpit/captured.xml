<?xml version="1.0" encoding="UTF-8"?>
<!-- Captured from the simulated demonstrator, who performed task.xml. -->
<Actions version="1" session="simulated" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:noNamespaceSchemaLocation="../../schemas/actions.xsd">
  <Scene floor="0">
    <Actor posture="seated" position="0 0 0.3" heading="0"/>
    <FixedObject id="Cab" annotation="cab.xso" position="0 0 0"/>
    <FixedObject id="Instruments" annotation="display.xso" position="0.64 0 0.76" rotation="0 -75 0"/>
    <RotatableObject id="Wheel" annotation="steering_wheel.xso" position="0.42 0 0.66" rotation="0 -65 0"/>
    <DiscreteStateObject id="GearLever" annotation="gear_lever.xso" position="0.3 -0.36 0.23"/>
    <DiscreteStateObject id="CarRadioOnOffButton" annotation="button.xso" position="0.555 -0.32 0.665"
                         rotation="0 -75 0"/>
    <DiscreteStateObject id="CarRadioChannelSeekButton" annotation="button.xso" position="0.555 -0.44 0.665"
                         rotation="0 -75 0"/>
    <RotatableObject id="Volume" annotation="knob.xso" position="0.554 -0.38 0.565" rotation="0 -75 0">
      <Setting actuator="knob" value="60"/>
    </RotatableObject>
  </Scene>
  <RightHand startTime="0.4" relaxDuration="0.65">
    <Switch targetObject="GearLever" targetState="1" reachDuration="0.92" interactionDuration="1.38"
            events="1 2 3 4 5"/>
  </RightHand>
  <Bimanual relaxDuration="0.8">
    <Rotate targetObject="Wheel" targetValue="0" reachDuration="1.2" interactionDuration="4.28"
            events="6 7 8 9 10 11 12 13 14">
      <State value="40" fraction="0.42"/>
    </Rotate>
  </Bimanual>
  <Parallel>
    <Sequential>
      <RightHand startTime="0.52" relaxDuration="0.8">
        <Switch targetObject="GearLever" targetState="3" reachDuration="0.8" interactionDuration="3.43"
                events="15 16 19 20 21 22 23">
          <State name="2" fraction="0.364"/>
        </Switch>
        <Touch targetObject="CarRadioOnOffButton" reachDuration="1.1" interactionDuration="0.27"
               events="24 25 26 27 28"/>
      </RightHand>
      <RightHand startTime="0.47" relaxDuration="0.8">
        <Touch targetObject="CarRadioChannelSeekButton" reachDuration="0.6" interactionDuration="0.22"
               events="29 30 31 32 33"/>
        <Rotate targetObject="Volume" targetValue="120" reachDuration="1.25" interactionDuration="0.7"
                events="34 35 36 37 38"/>
      </RightHand>
    </Sequential>
    <LeftHand startTime="0.87" relaxDuration="0.8">
      <Touch targetObject="Wheel" site="10-oclock" reachDuration="0.7" interactionDuration="12.22" events="17 18 39"/>
    </LeftHand>
  </Parallel>
</Actions>
