<?xml version="1.0" encoding="UTF-8"?>
<Actions version="1" scene="cockpit.scene.xml"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="../../schemas/actions.xsd">
  <!-- Pull away: first gear, and a turn to the left and back. -->
  <RightHand>
    <Switch targetObject="GearLever" targetState="1"/>
  </RightHand>
  <Bimanual>
    <Rotate targetObject="Wheel" targetValue="0" interactionDuration="2.5">
      <State value="40" fraction="0.5"/>
    </Rotate>
  </Bimanual>

  <!-- The left hand stays on the wheel while the right changes up and sees to the radio. -->
  <Parallel>
    <LeftHand>
      <Touch targetObject="Wheel" site="10-oclock" interactionDuration="7.5"/>
    </LeftHand>
    <RightHand>
      <Switch targetObject="GearLever" targetState="3" interactionDuration="2">
        <State name="2" fraction="0.35"/>
      </Switch>
      <Touch targetObject="CarRadioOnOffButton"/>
      <Wait duration="0.3"/>
      <Touch targetObject="CarRadioChannelSeekButton"/>
      <Rotate targetObject="Volume" targetValue="120"/>
    </RightHand>
  </Parallel>
</Actions>
