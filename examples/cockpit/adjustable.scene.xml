<?xml version="1.0" encoding="UTF-8"?>
<!-- The cockpit with a roof, pedals and a belt, and with a seat and a wheel that each driver sets. -->
<Scene version="1" extends="cockpit.scene.xml" units="mm"
       xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="../../schemas/scene.xsd">
  <Actor posture="seated" position="0 0 300" seat="Seat" maxLean="25">
    <Adjust name="travel" along="1 0 0" min="-140" max="120"/>
    <Adjust name="height" along="0 0 1" min="-30" max="50"/>
    <Pedal foot="right" object="Accelerator" stroke="50"/>
    <Pedal foot="left" object="Clutch" stroke="90"/>
    <See position="15000 0 0"/>  <!-- the road -->
  </Actor>
  <Change object="Cab" annotation="cabin.xso"/>
  <FixedObject id="Seat" annotation="car_seat.xso"/>
  <FixedObject id="Accelerator" annotation="pedal.xso" position="790 -140 150" rotation="0 -55 0"/>
  <FixedObject id="Clutch" annotation="pedal.xso" position="790 140 150" rotation="0 -55 0"/>
  <Change object="Wheel">
    <Adjust name="tilt" about="0 1 0" pivot="0 0 -290" min="-4" max="6"/>
    <Adjust name="reach" along="0 0 1" min="-30" max="40"/>
  </Change>
</Scene>
