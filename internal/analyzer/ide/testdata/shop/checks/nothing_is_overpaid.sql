-- lakepact: kind = expectation
SELECT order_id, received - total AS excess FROM order_totals WHERE received > total + 0.01
