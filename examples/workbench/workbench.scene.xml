<?xml version="1.0" encoding="UTF-8"?>
<Scene version="1" floor="0"
       xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="../../schemas/scene.xsd">
  <Actor posture="seated" position="0 0 0.54" heading="0"/>
  <FixedObject id="Seat" annotation="seat.xso"/>
  <FixedObject id="Table" annotation="table.xso" position="0.55 0 0"/>
  <FixedObject id="Shelf" annotation="shelf.xso" parent="Table" position="0.04 0.4 0.75"/>
  <SlidableObject id="Drawer" annotation="drawer.xso" parent="Table" position="0.12 -0.5 0.75" rotation="0 0 -30"/>
  <DiscreteStateObject id="Lamp" annotation="rocker_switch.xso" parent="Table" position="0.02 0.12 0.75"/>
  <MovableObject id="Bottle" annotation="bottle.xso" parent="Table" position="-0.08 -0.17 0.75"/>
  <MovableObject id="Mug" annotation="mug.xso" parent="Table" position="-0.11 0.03 0.75" rotation="0 0 120"/>
  <MovableObject id="Box" annotation="box.xso" parent="Table" position="-0.16 0.34 0.75" rotation="0 0 100"/>
</Scene>
