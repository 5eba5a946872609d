<?xml version="1.0" encoding="UTF-8"?>
<MarkerMap version="1" units="mm">
  <Hand side="right">
    <Back marker="hand_top"/>
    <Back marker="hand_left"/>
    <Back marker="hand_right"/>
    <Joint marker="thumb_middle" name="thumb2"/>
    <Fingertip marker="thumb_tip" finger="thumb"/>
    <Joint marker="index_middle" name="index2"/>
    <Fingertip marker="index_tip" finger="index"/>
    <Joint marker="middle_middle" name="middle2"/>
    <Fingertip marker="middle_tip" finger="middle"/>
    <Joint marker="ring_middle" name="ring2"/>
    <Fingertip marker="ring_tip" finger="ring"/>
    <Joint marker="little_middle" name="pinky2"/>
    <Fingertip marker="little_tip" finger="pinky"/>
  </Hand>
  <BodyPoint marker="right_shoulder" name="r_shoulder"/>
  <BodyPoint marker="right_elbow" name="r_elbow"/>
  <Object id="Pillow">
    <Marker marker="pillow_top" position="150.2 76 95"/>
    <Marker marker="pillow_left" position="-150.2 -116 95"/>
    <Marker marker="pillow_right" position="150.2 -114.4 95"/>
  </Object>
</MarkerMap>
