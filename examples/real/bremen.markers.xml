<?xml version="1.0" encoding="UTF-8"?>
<MarkerMap version="1" units="mm">
  <Hand side="right">
    <Back marker="Hand top"/>
    <Back marker="Hand left"/>
    <Back marker="Hand right"/>
    <Fingertip marker="Thumb" finger="thumb"/>
    <Fingertip marker="Index" finger="index"/>
    <Fingertip marker="Middle" finger="middle"/>
  </Hand>
  <BodyPoint marker="Shoulder" name="r_shoulder"/>
  <BodyPoint marker="Elbow" name="r_elbow"/>
  <Object id="Box">
    <Marker marker="Box back" position="75 -48 100"/>
    <Marker marker="Box left" position="49 48 97"/>
  </Object>
</MarkerMap>
