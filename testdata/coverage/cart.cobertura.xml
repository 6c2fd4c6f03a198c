<?xml version="1.0" ?>
<!DOCTYPE coverage SYSTEM "coverage-04.dtd">
<coverage>
  <sources><source>shop</source></sources>
  <packages><package name="shop"><classes>
    <class name="Cart" filename="cart.src">
      <methods><method name="total"><lines><line number="2" hits="4"/></lines></method></methods>
      <lines>
        <line number="3" hits="4"/>
        <line number="4" hits="0" branch="true"><conditions><condition number="0"/></conditions></line>
      </lines>
    </class>
    <class name="Cart.Line" filename="cart.src">
      <lines><line number="3" hits="0"/><line number="7" hits="1"/></lines>
    </class>
    <class name="Tax" filename="tax &amp; fees.src"><lines><line number="1" hits="0"/></lines></class>
  </classes></package></packages>
</coverage>
