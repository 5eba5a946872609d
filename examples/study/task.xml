<?xml version="1.0" encoding="UTF-8"?>
<Actions version="1" scene="desk.scene.xml"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="../../schemas/actions.xsd">
  <RightHand relaxDuration="0.8">
    <Touch targetObject="Reset" reachDuration="1"/>
  </RightHand>
</Actions>
