<?xml version="1.0" encoding="UTF-8"?>
<!-- Spheres that just fill the skin of a right hand 187 mm long. -->
<Sensors version="1" units="mm">
  <Sensor name="palm-heel" joint="wrist" position="30 -13 -7" radius="17"/>
  <Sensor name="palm-centre" joint="wrist" position="56 0 -1" radius="15"/>
  <Sensor name="palm-edge" joint="wrist" position="56 -26 -5" radius="13"/>
  <Sensor name="palm-index" joint="wrist" position="84 20 -5" radius="13"/>
  <Sensor name="palm-middle" joint="wrist" position="85 -4 -4" radius="13"/>
  <Sensor name="palm-pinky" joint="wrist" position="77 -28 -6" radius="12"/>
  <Sensor name="thumb-ball" joint="thumb1" position="18 0 -3" radius="16"/>
  <Sensor name="thumb-middle" joint="thumb2" position="20 -2 -2" radius="10"/>
  <Sensor name="thumb-tip" joint="thumb3" position="17 -1 -2" radius="8.5"/>
  <Sensor name="index-base" joint="index1" position="22 -1 -3" radius="9.5"/>
  <Sensor name="index-middle" joint="index2" position="12 -1 -4" radius="8.5"/>
  <Sensor name="index-tip" joint="index3" position="17 0 -2" radius="7"/>
  <Sensor name="middle-base" joint="middle1" position="26 1 -4" radius="10"/>
  <Sensor name="middle-middle" joint="middle2" position="14 1 -4.5" radius="8.5"/>
  <Sensor name="middle-tip" joint="middle3" position="19 1 -2" radius="7"/>
  <Sensor name="ring-base" joint="ring1" position="23 1 -3.5" radius="9.5"/>
  <Sensor name="ring-middle" joint="ring2" position="13 0 -4" radius="8"/>
  <Sensor name="ring-tip" joint="ring3" position="18 0 -2" radius="7"/>
  <Sensor name="pinky-base" joint="pinky1" position="18 2 -1" radius="8"/>
  <Sensor name="pinky-middle" joint="pinky2" position="9 0 -2.5" radius="6.5"/>
  <Sensor name="pinky-tip" joint="pinky3" position="14.5 0 -2" radius="6"/>
</Sensors>
