<?xml version="1.0" encoding="UTF-8"?>
<!-- Without its plinth, the worktop is 10 cm lower. The drawer, the cupboard and what is in them go along. -->
<Scene version="1" extends="cabinet.scene.xml"
       xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="../../schemas/scene.xsd">
  <Change object="Counter" offset="0 0 -0.1"/>
</Scene>
