<?xml version="1.0" encoding="UTF-8"?>
<coverage generated="1">
  <project>
    <package name="shop">
      <file name="cart.src" path="shop/cart.src">
        <line num="2" type="method" count="4"/>
        <line num="3" type="stmt" count="4"/>
        <line num="4" type="stmt" count="0"/>
        <line num="7" type="cond" truecount="0" falsecount="1"/>
      </file>
    </package>
    <file name="shop/tax &amp; fees.src"><line num="1" type="stmt" count="0"/></file>
  </project>
  <testproject>
    <file name="tests/cart.src"><line num="1" type="stmt" count="1"/></file>
  </testproject>
</coverage>
