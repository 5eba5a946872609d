<?xml version="1.0" encoding="UTF-8"?>
<Scene version="1" floor="0"
       xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="../../schemas/scene.xsd">
  <Actor posture="standing" position="0 0 0" heading="0"/>
  <FixedObject id="Shelf" annotation="rack.xso" position="0.52 -0.08 0"/>
  <FixedObject id="Bench" annotation="bench.xso" position="0.6 1.02 0"/>
  <MovableObject id="Carton" annotation="carton.xso" parent="Shelf" position="-0.08 0 0.25"/>
</Scene>
