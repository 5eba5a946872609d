<?xml version="1.0" encoding="UTF-8"?>
<!-- A wheel loader, with the hydraulics on the driver's right. -->
<Scene version="1" floor="0"
       xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="../../schemas/scene.xsd">
  <Actor posture="seated" position="0 0 0.54" heading="0"/>
  <FixedObject id="Cab" annotation="cab.xso"/>
  <FixedObject id="Seat" annotation="seat.xso"/>
  <RotatableObject id="Wheel" annotation="steering_wheel.xso" position="0.44 0 0.85" rotation="0 -40 0"/>
  <DiscreteStateObject id="Boom" annotation="lever.xso" position="0.27 -0.38 0.54" state="neutral"/>
  <DiscreteStateObject id="Bucket" annotation="lever.xso" position="0.27 -0.52 0.54" state="neutral"/>
  <DiscreteStateObject id="ParkingBrake" annotation="rocker_switch.xso" position="0.502 -0.38 0.616" rotation="0 -30 0" state="ON"/>
  <DiscreteStateObject id="WorkLights" annotation="rocker_switch.xso" position="0.502 -0.45 0.616" rotation="0 -30 0" state="OFF"/>
  <DiscreteStateObject id="Wipers" annotation="rocker_switch.xso" position="0.502 -0.52 0.616" rotation="0 -30 0" state="OFF"/>
  <FixedObject id="LoadDisplay" annotation="display.xso" position="0.87 -0.44 1" rotation="0 -80 -25"/>
</Scene>
