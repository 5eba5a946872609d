<?xml version="1.0" encoding="UTF-8"?>
<!-- Captured from the simulated demonstrator, who performed task.xml. -->
<Actions version="1" session="simulated" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:noNamespaceSchemaLocation="../../schemas/actions.xsd">
  <Scene floor="0">
    <Actor posture="seated" position="0 0 0.54" heading="0"/>
    <FixedObject id="Seat" annotation="seat.xso" position="0 0 0"/>
    <FixedObject id="Table" annotation="table.xso" position="0.55 0 0"/>
    <FixedObject id="Shelf" annotation="shelf.xso" parent="Table" position="0.04 0.4 0.75"/>
    <SlidableObject id="Drawer" annotation="drawer.xso" parent="Table" position="0.12 -0.5 0.75" rotation="0 0 -30"/>
    <DiscreteStateObject id="Lamp" annotation="rocker_switch.xso" parent="Table" position="0.02 0.12 0.75">
      <Setting actuator="rocker" state="OFF"/>
    </DiscreteStateObject>
    <MovableObject id="Bottle" annotation="bottle.xso" parent="Table" position="-0.0807 -0.1699 0.7497"
                   rotation="-0.3 -0.3 0.1"/>
    <MovableObject id="Mug" annotation="mug.xso" parent="Table" position="-0.11 0.03 0.75" rotation="0 0 120"/>
    <MovableObject id="Box" annotation="box.xso" parent="Table" position="-0.16 0.34 0.75" rotation="0 0 100"/>
  </Scene>
  <LeftHand startTime="0.38" relaxDuration="0.8">
    <Switch targetObject="Lamp" targetState="ON" reachDuration="1.17" interactionDuration="0.08" events="1 2 3 4"/>
  </LeftHand>
  <Parallel>
    <RightHand startTime="0.88" relaxDuration="0.8">
      <PickAndPlace targetObject="Bottle" relativeTo="Table" targetPosition="-0.08 -0.12 0.75"
                    startPosition="-0.081 -0.17 0.75" startRotation="0 0 0" graspType="CYLINDRICAL"
                    reachDuration="0.97" interactionDuration="6.58" events="5 6 9 12 13">
        <Grasp position="0.009 -0.007 0.104" rotation="95 -21 -2"/>
        <Via fraction="0.621" position="-0.109 -0.209 0.917" rotation="-98 0 0"/>
      </PickAndPlace>
      <Wait duration="0.95"/>
      <Shift targetObject="Drawer" targetValue="0.097" reachDuration="0.93" interactionDuration="1.05"
             events="14 15 16 17 18"/>
    </RightHand>
    <LeftHand startTime="3.27" relaxDuration="0.8">
      <PickAndPlace targetObject="Box" relativeTo="Shelf" targetPosition="0 0 0.15" targetRotation="0 0 100"
                    graspType="CYLINDRICAL" reachDuration="0.88" interactionDuration="2.25" events="7 8 10 11">
        <Grasp position="-0.007 -0.014 0.057" rotation="-2 21 -108"/>
      </PickAndPlace>
    </LeftHand>
  </Parallel>
</Actions>
