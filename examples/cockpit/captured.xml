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
  <RightHand startTime="0.4" relaxDuration="0.62">
    <Switch targetObject="GearLever" targetState="1" reachDuration="0.85" interactionDuration="1.43"
            events="1 2 3 4 5"/>
  </RightHand>
  <Bimanual relaxDuration="0.8">
    <Rotate targetObject="Wheel" targetValue="0" reachDuration="1.28" interactionDuration="4.23"
            events="6 7 8 9 10 11 12 13 14">
      <State value="40" fraction="0.417"/>
    </Rotate>
  </Bimanual>
  <Parallel>
    <RightHand startTime="0.75" relaxDuration="0.8">
      <Switch targetObject="GearLever" targetState="3" reachDuration="0.6" interactionDuration="3.4"
              events="15 16 19 20 21 22 23">
        <State name="2" fraction="0.363"/>
      </Switch>
      <Touch targetObject="CarRadioOnOffButton" reachDuration="1.15" interactionDuration="0.23"
             events="24 25 26 27 28"/>
      <Wait duration="1.1"/>
      <Touch targetObject="CarRadioChannelSeekButton" reachDuration="0.77" interactionDuration="0.15"
             events="29 30 31 32 33"/>
      <Wait duration="0.73"/>
      <Rotate targetObject="Volume" targetValue="118" reachDuration="0.6" interactionDuration="0.68"
              events="34 35 36 37 38"/>
    </RightHand>
    <LeftHand startTime="0.53" relaxDuration="0.8">
      <Touch targetObject="Wheel" site="10-oclock" reachDuration="1.07" interactionDuration="12.2" hold="parallel"
             events="17 18 39"/>
    </LeftHand>
  </Parallel>
</Actions>
