from typing import Annotated

import lakepact as lp


class Stock(lp.TableSchema):
    id: Annotated[lp.Int64, lp.PrimaryKey]
    n: lp.Int64
