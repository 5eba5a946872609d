<?xml version="1.0" encoding="UTF-8"?>
<!-- A bench at which rubber feet are nailed to blocks. -->
<Scene version="1" floor="0"
       xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="../../schemas/scene.xsd">
  <Actor posture="seated" position="0 0 0.54" heading="0"/>
  <FixedObject id="Seat" annotation="seat.xso"/>
  <FixedObject id="Bench" annotation="table.xso" position="0.57 0 0"/>
  <FixedObject id="Blocks" annotation="bin.xso" parent="Bench" position="0.03 0.22 0.75" rotation="0 0 10"/>
  <FixedObject id="Feet" annotation="bin.xso" parent="Bench" position="0.03 -0.12 0.75"/>
  <FixedObject id="Done" annotation="tray.xso" parent="Bench" position="-0.21 0.45 0.75"/>
  <MovableObject id="Block" annotation="block.xso" parent="Blocks" position="-0.04 0 0.004"/>
  <MovableObject id="NextBlock" annotation="block.xso" parent="Blocks" position="0.075 0 0.004"/>
  <MovableObject id="Foot" annotation="foot.xso" parent="Feet" position="-0.05 0 0.004"/>
  <MovableObject id="NextFoot" annotation="foot.xso" parent="Feet" position="0.04 0.04 0.004"/>
  <SlidableObject id="Nail" annotation="nail.xso" parent="Foot" position="0 0 0.02"/>
  <MovableObject id="Hammer" annotation="hammer.xso" parent="Bench" position="-0.14 -0.34 0.75" rotation="0 0 15"/>
</Scene>
