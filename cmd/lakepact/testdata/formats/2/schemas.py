import lakepact as lp


class Stay(lp.TableSchema, checks={"leaves_later": "leaves > arrives"}):
    arrives: lp.Date32
    leaves: lp.Date32 | None
