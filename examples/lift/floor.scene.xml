<?xml version="1.0" encoding="UTF-8"?>
<!-- The shelf is sunk until it is only a board on the floor. -->
<Scene version="1" extends="lift.scene.xml"
       xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="../../schemas/scene.xsd">
  <Change object="Shelf" offset="0 0 -0.2"/>
</Scene>
