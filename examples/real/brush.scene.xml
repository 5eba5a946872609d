<?xml version="1.0" encoding="UTF-8"?>
<!-- For HO-Cap's brush.csv. The table and the actor are estimated: the recording has neither. -->
<Scene version="1" floor="-0.75">
  <Actor posture="seated" position="0 -0.42 -0.21" heading="90"/>
  <FixedObject id="Table" annotation="table.xso" position="0 0.11 -0.75" rotation="0 0 90"/>
  <MovableObject id="brush" mesh="${ACTIONCAP_DATA}/recordings/hocap/brush.obj" color="#d9603b"
                 position="-0.202 0.003 0.026" rotation="-150 -89 -92"/>
</Scene>
