<?xml version="1.0" encoding="UTF-8"?>
<!-- A kitchenette, with a mug in the wall cupboard and tea in the drawer. -->
<Scene version="1" floor="0"
       xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="../../schemas/scene.xsd">
  <Actor posture="standing" position="0 0 0" heading="0"/>
  <FixedObject id="Counter" annotation="counter.xso" position="0.3 0 0"/>
  <SlidableObject id="Drawer" annotation="drawer.xso" parent="Counter" position="0.19 -0.37 0.74"/>
  <RotatableObject id="Cupboard" annotation="door.xso" parent="Counter" position="0.295 0.16 1.28" mirrored="true"/>
  <MovableObject id="Mug" annotation="mug.xso" parent="Cupboard" position="-0.06 -0.02 0.012" rotation="0 0 150"/>
  <MovableObject id="Tea" annotation="box.xso" parent="Drawer.drawer" position="-0.06 0 0.017"/>
</Scene>
