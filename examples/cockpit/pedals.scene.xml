<?xml version="1.0" encoding="UTF-8"?>
<!-- The cockpit with pedals, and a seat that nobody can move. -->
<Scene version="1" extends="cockpit.scene.xml" units="mm"
       xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="../../schemas/scene.xsd">
  <Actor posture="seated" position="0 0 300">
    <Pedal foot="right" object="Accelerator" stroke="50"/>
    <Pedal foot="left" object="Clutch" stroke="90"/>
  </Actor>
  <FixedObject id="Accelerator" annotation="pedal.xso" position="810 -140 150" rotation="0 -55 0"/>
  <FixedObject id="Clutch" annotation="pedal.xso" position="810 140 150" rotation="0 -55 0"/>
</Scene>
