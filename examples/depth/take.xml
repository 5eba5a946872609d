<?xml version="1.0" encoding="UTF-8"?>
<!-- One camera across the desk, which looks back and down at the hand. `actioncap simulate` makes its frames. -->
<Depth version="1" rate="30" hands="right" units="mm"
       xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="../../schemas/depth.xsd">
  <Camera frames="out" background="out/empty.png" size="640 480" focalLength="476 476" depthUnit="1"
          position="750 -100 1250" rotation="0 45 190"/>
</Depth>
