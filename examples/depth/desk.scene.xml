<?xml version="1.0" encoding="UTF-8"?>
<Scene version="1" floor="0"
       xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="../../schemas/scene.xsd">
  <Actor posture="seated" position="0 0 0.54" heading="0"/>
  <FixedObject id="Table" annotation="table.xso" position="0.55 0 0"/>
  <MovableObject id="Bottle" annotation="bottle.xso" parent="Table" position="-0.12 -0.2 0.75"/>
  <DiscreteStateObject id="Bell" annotation="button.xso" parent="Table" position="-0.1 -0.33 0.78"/>
</Scene>
