<?xml version="1.0" encoding="UTF-8"?>
<Scene version="1" floor="0">
  <Actor posture="seated" position="0 0 0.54"/>
  <FixedObject id="Table" annotation="table.xso" position="0.55 0 0"/>
  <MovableObject id="Bottle" annotation="bottle.xso" parent="Table" position="-0.1 0 0.75"/>
  <DiscreteStateObject id="Button" annotation="button.xso" position="0.35 -0.1 0.77"/>
</Scene>
