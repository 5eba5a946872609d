<?xml version="1.0" encoding="UTF-8"?>
<!-- For any run. The furniture and the actor are estimated from the markers; the box starts where they put it. -->
<Scene version="1" floor="-1.2">
  <Actor posture="standing" position="0.56 -0.02 -1.2" heading="-140"/>
  <FixedObject id="Shelf" annotation="bremen-shelf.xso" position="0.5 -0.8 0.09"/>
  <FixedObject id="Table" annotation="table.xso" position="-0.23 0.4 -1.197"/>
  <MovableObject id="Box" annotation="bremen-box.xso" position="0.48 -0.71 0.09" rotation="0 0 -84"/>
</Scene>
