<?xml version="1.0" encoding="UTF-8"?>
<!-- The bins stand on a riser, which frees the bench under them. -->
<Scene version="1" extends="assembly.scene.xml"
       xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="../../schemas/scene.xsd">
  <FixedObject id="Riser" annotation="shelf.xso" parent="Bench" position="0.05 0.05 0.75"/>
  <Change object="Blocks" parent="Riser" position="0 0.1 0.15" rotation="0 0 0"/>
  <Change object="Feet" parent="Riser" position="0 -0.1 0.15"/>
</Scene>
