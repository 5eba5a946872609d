<?xml version="1.0" encoding="UTF-8"?>
<!-- The display is sunk under a ledge for papers, which hides it from tall people. -->
<Scene version="1" extends="panel.scene.xml"
       xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="../../schemas/scene.xsd">
  <Change object="Display" offset="0 0 -0.18"/>
  <FixedObject id="Ledge" annotation="ledge.xso" parent="Console" position="0.37 0 1.31"/>
</Scene>
