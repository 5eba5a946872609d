<?xml version="1.0" encoding="UTF-8"?>
<Actions version="1" scene="panel.scene.xml"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="../../schemas/actions.xsd">
  <!-- Switch on, see that the pump is ready, and start it. -->
  <LeftHand>
    <Switch targetObject="Power" targetState="ON"/>
    <Look targetObject="Display"/>
    <Touch targetObject="Start"/>
  </LeftHand>

  <!-- Bring it up to speed, and trim the pressure while watching the gauge. -->
  <RightHand>
    <Shift targetObject="Speed" targetValue="0.07"/>
  </RightHand>
  <Parallel>
    <RightHand>
      <Rotate targetObject="Pressure" targetValue="140" reachDuration="0.8" interactionDuration="2"/>
    </RightHand>
    <Sequential>
      <Wait duration="0.8"/>
      <Look targetObject="Display" duration="2"/>
    </Sequential>
  </Parallel>
</Actions>
