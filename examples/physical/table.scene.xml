<?xml version="1.0" encoding="UTF-8"?>
<Scene version="1" floor="0">
  <Actor posture="seated" position="0 0 0.54"/>
  <FixedObject id="Table" annotation="table.xso" position="0.55 0 0"/>
  <MovableObject id="Box" annotation="box.xso" parent="Table" position="-0.1 -0.05 0.75"/>
  <MovableObject id="Ice" annotation="ice.xso" parent="Table" position="-0.15 -0.35 0.75"/>
</Scene>
