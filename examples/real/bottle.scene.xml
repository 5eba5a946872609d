<?xml version="1.0" encoding="UTF-8"?>
<!-- For HO-Cap's bottle.csv. The table and the actor are estimated: the recording has neither. -->
<Scene version="1" floor="-0.75">
  <Actor posture="seated" position="0 -0.42 -0.21" heading="90"/>
  <FixedObject id="Table" annotation="table.xso" position="0 0.11 -0.75" rotation="0 0 90"/>
  <MovableObject id="bottle" mesh="${ACTIONCAP_DATA}/recordings/hocap/bottle.obj" color="#3f9b7a"
                 position="0.13 0.075 0.102" rotation="92 1 -36"/>
</Scene>
