<?xml version="1.0" encoding="UTF-8"?>
<!-- For HO-Cap's book.csv. The table and the actor are estimated: the recording has neither. -->
<Scene version="1" floor="-0.75">
  <Actor posture="seated" position="0 -0.42 -0.21" heading="90"/>
  <FixedObject id="Table" annotation="table.xso" position="0 0.11 -0.75" rotation="0 0 90"/>
  <MovableObject id="book" mesh="${ACTIONCAP_DATA}/recordings/hocap/book.obj" color="#4878b8"
                 position="0.033 0.147 0.015" rotation="-178 0 2"/>
</Scene>
