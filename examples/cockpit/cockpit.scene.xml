<?xml version="1.0" encoding="UTF-8"?>
<Scene version="1" floor="0"
       xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="../../schemas/scene.xsd">
  <Actor posture="seated" position="0 0 0.3" heading="0"/>
  <FixedObject id="Cab" annotation="cab.xso"/>
  <FixedObject id="Instruments" annotation="display.xso" position="0.64 0 0.76" rotation="0 -75 0"/>
  <RotatableObject id="Wheel" annotation="steering_wheel.xso" position="0.42 0 0.66" rotation="0 -65 0"/>
  <DiscreteStateObject id="GearLever" annotation="gear_lever.xso" position="0.3 -0.36 0.23" state="N"/>
  <DiscreteStateObject id="CarRadioOnOffButton" annotation="button.xso" position="0.555 -0.32 0.665" rotation="0 -75 0"/>
  <DiscreteStateObject id="CarRadioChannelSeekButton" annotation="button.xso" position="0.555 -0.44 0.665" rotation="0 -75 0"/>
  <RotatableObject id="Volume" annotation="knob.xso" position="0.554 -0.38 0.565" rotation="0 -75 0" value="60"/>
</Scene>
