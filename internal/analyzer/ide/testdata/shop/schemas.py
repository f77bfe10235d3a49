"""The contracts that the shop's models share."""

from typing import Annotated, Literal

from lakepact import Date32, Doc, Float64, Int64, PrimaryKey, Range, References, String, TableSchema, TimestampMicro


class Country(TableSchema):
    code: Annotated[String, PrimaryKey]
    country_name: String
    region: Literal["europe", "americas", "asia"]


class Product(TableSchema):
    sku: Annotated[String, PrimaryKey]
    title: String
    category: Literal["tea", "coffee", "gear"]
    list_price: Annotated[Float64, Range(min=0)]
    unit_cost: Annotated[Float64, Range(min=0)]


class Customer(TableSchema):
    """Someone with an account."""

    customer_id: Annotated[Int64, PrimaryKey]
    full_name: String
    email: String | None
    country_code: Annotated[String, References("countries", "code")]
    signed_up: Date32
    tier: Literal["basic", "plus"]


class Order(TableSchema):
    """A basket that was checked out."""

    order_id: Annotated[Int64, PrimaryKey]
    buyer_id: Annotated[Int64, References("customers", "customer_id")]
    placed_at: TimestampMicro
    status: Literal["placed", "shipped", "delivered", "returned", "cancelled"]
    channel: Literal["web", "app", "store"]
    has_coupon: bool


class OrderLine(TableSchema):
    order_id: Annotated[Int64, PrimaryKey, References("orders", "order_id")]
    line_number: Annotated[Int64, PrimaryKey]
    sku: Annotated[String, References("products", "sku")]
    quantity: Int64
    amount: Annotated[Float64, Doc("In euros, after the discount.")]


class Device(TableSchema):
    kind: String | None
    system: String | None


class Visit(TableSchema):
    visit_id: Annotated[Int64, PrimaryKey]
    customer_id: Annotated[Int64, References("customers", "customer_id")]
    seconds: Int64
    device: Device | None
    page_count: Int64 | None
