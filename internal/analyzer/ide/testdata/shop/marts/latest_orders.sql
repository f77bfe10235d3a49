-- lakepact: materialization_strategy = REPLACE
select
    buyer_id,
    order_id,
    lag(placed_at) over (partition by buyer_id order by placed_at) as previous_at,
    case
        when total >= $large_order then 'large'
        when line_count > 1 then 'mixed'
        else 'small'
    end as basket
from order_totals
qualify row_number() over (partition by buyer_id order by placed_at desc nulls last) = 1
