<?xml version="1.0" encoding="UTF-8" standalone="yes"?>
<!DOCTYPE report PUBLIC "-//JACOCO//DTD Report 1.1//EN" "report.dtd">
<report name="shop"><group name="web"><package name="shop">
  <class name="shop/Cart" sourcefilename="cart.src"><method name="total" line="2"/></class>
  <sourcefile name="cart.src">
    <line nr="3" mi="2" ci="1"/><line nr="4" mi="3" ci="0"/><line nr="7" mi="0" ci="5"/>
  </sourcefile>
  <sourcefile name="tax &amp; fees.src"><line nr="1" mi="1" ci="0"/></sourcefile>
</package></group></report>
