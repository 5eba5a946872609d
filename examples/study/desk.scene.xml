<?xml version="1.0" encoding="UTF-8"?>
<!-- A control desk whose reset button is too high and too far to the side. -->
<Scene version="1" floor="0"
       xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="../../schemas/scene.xsd">
  <Actor posture="seated" position="0 0 0.54" heading="0"/>
  <FixedObject id="Seat" annotation="seat.xso"/>
  <FixedObject id="Desk" annotation="desk.xso"/>
  <FixedObject id="Screen" annotation="display.xso" position="0.686 0 1.15" rotation="0 -90 0"/>
  <FixedObject id="Chart" annotation="display.xso" position="0.686 -0.28 1.05" rotation="0 -90 0"/>
  <DiscreteStateObject id="Reset" annotation="button.xso" position="0.67 -0.55 1.6" rotation="0 -90 0"/>
</Scene>
