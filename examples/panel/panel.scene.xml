<?xml version="1.0" encoding="UTF-8"?>
<!-- A pump's control desk. The controls are children of its top, so they follow when that is moved or tilted. -->
<Scene version="1" floor="0"
       xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="../../schemas/scene.xsd">
  <Actor posture="standing" position="0 0 0" heading="0"/>
  <FixedObject id="Console" annotation="console.xso" position="0.26 0 0"/>
  <FixedObject id="Desk" annotation="desk.xso" parent="Console" position="0.185 0 0.99" rotation="0 -18 0"/>
  <DiscreteStateObject id="Power" annotation="toggle_switch.xso" parent="Desk" position="0.04 0.3 0" state="OFF"/>
  <DiscreteStateObject id="Heater" annotation="toggle_switch.xso" parent="Desk" position="0.04 0.2 0" state="OFF"/>
  <DiscreteStateObject id="Start" annotation="button.xso" parent="Desk" position="-0.08 0.25 0.02"/>
  <SlidableObject id="Speed" annotation="slider.xso" parent="Desk" position="-0.03 -0.1 0"/>
  <RotatableObject id="Pressure" annotation="knob.xso" parent="Desk" position="-0.05 -0.25 0" value="90"/>
  <FixedObject id="Display" annotation="display.xso" parent="Console" position="0.356 0 1.4" rotation="0 -90 0"/>
</Scene>
