"""Our requests and the stand-ins' replies, against Shopify's schema and HubSpot's SDK."""

import json
import re
from functools import partial
from importlib import import_module

import graphql
import pytest
from hubspot_sdk.types import crm

from midcall import Customer
from midcall.business.desk import Desk, Filing
from midcall.connectors.shopify import articles, connector, stand_in
from tests.business.helpers import ANNA, at, probe
from tests.sales.helpers import copy_articles
from tests.vendor_schemas import check_sdk_params, shopify_admin


@pytest.fixture
def admin_schema():
    return shopify_admin(connector.API.split("/")[3])


def by_alias(reply, info, **arguments):
    return reply[info.path.key]


def test_shopifys_schema_takes_our_queries_and_the_replies(shopify, with_shopify, admin_schema):
    shopify.scopes += (connector.PICKUP_SCOPE, articles.SCOPE)
    shopify.add_product("Shirt", "59.00", {"S": 2, "M": 0})
    parcel = {"expected": at(3, 2), "company": "PostNL"}
    shopify.add_fulfillment(shopify.add_order("#1042", postcode="1012 AB"), **parcel)
    shopify.set_pickup(shopify.add_order("#1043", postcode="1012 AB"), ready=True)
    bench = with_shopify("[sales]")
    probe(bench, "shopify")
    probe(bench, "sales")
    copy_articles(bench).call().event("call.started")
    bench.wait()
    assert bench.call().ask("order_status", number="1043", postcode="1012 AB").status == "ok"
    rules = [*graphql.specified_rules, graphql.NoDeprecatedCustomRule]
    for request in shopify.requests:
        query, variables = graphql.parse(request.json()["query"]), request.json()["variables"]
        assert graphql.validate(admin_schema, query, rules) == []
        # Run over the reply, the schema checks every type, enum and null in it.
        data = json.loads(request.response.body)["data"]
        result = graphql.execute_sync(
            admin_schema, query, data, variable_values=variables, field_resolver=by_alias
        )
        assert (result.errors, result.data) == (None, data)
    sent = {request.json()["query"] for request in shopify.requests}
    ours = {connector.SHOP, connector.ORDERS, connector.PICKUP, articles.VARIANTS}
    assert sent == ours | {*map(articles.variants_query, (["v0"], ["v0", "v1"]))}


def test_the_stand_in_has_only_fields_that_shopify_has(admin_schema):
    for name, fields in stand_in.SCHEMA.items():
        for field, (kind, arguments) in fields.items():
            real = admin_schema.type_map[name].fields[field]
            named = graphql.get_named_type(real.type)
            assert kind == (None if graphql.is_leaf_type(named) else named.name)
            assert set(arguments) <= real.args.keys()


def test_only_two_of_shopifys_states_cannot_be_told(shopify, with_shopify, admin_schema):
    deployment = with_shopify().deployment
    read = partial(deployment.wiring.connectors["shopify"].order, "1042")
    order, unknown = shopify.add_order("#1042", postcode="1012 AB"), set()
    for status in admin_schema.type_map["OrderDisplayFulfillmentStatus"].values:
        order["displayFulfillmentStatus"] = status
        if deployment.run_task(read).state == "unknown":
            unknown.add(status)
    assert unknown == {"REQUEST_DECLINED", "RESTOCKED"}


# The SDK's types for each route. They are of version 2026-03, the newest that it has.
HUBSPOT = {
    r"GET objects/\w+": (None, "CollectionResponseSimplePublicObjectWithAssociationsForwardPaging"),
    "GET pipelines/tickets": (None, "CollectionResponsePipelineNoPaging"),
    "POST objects/notes": ("objects.note_create_params", "SimplePublicObject"),
    "POST objects/tickets": ("objects.ticket_create_params", "SimplePublicObject"),
    r"POST objects/\w+/search": (
        "objects.contact_search_params",
        "CollectionResponseWithTotalSimplePublicObject",
    ),
    r"POST objects/\w+/batch/read": (
        "objects.notes.batch_get_params",
        "BatchResponseSimplePublicObject",
    ),
    r"POST objects/\w+/batch/create": (
        "objects.notes.batch_create_params",
        "BatchResponseSimplePublicObject",
    ),
    r"POST associations/contacts/\w+/batch/read": (
        "associations.batch_get_params",
        "BatchResponsePublicAssociationMultiWithLabel",
    ),
}


def test_hubspots_sdk_takes_our_requests_and_the_replies(hubspot, with_hubspot):
    anna = Customer(hubspot.add_contact(phone=ANNA, zip="1012 AB"), "Anna", "hubspot")
    bench = with_hubspot()
    assert bench.call(ANNA).ask("verify_caller", postcode="1012 AB").status == "ok"
    desk = bench.deployment.wiring.find(Desk)
    for kind, customer in [("note", anna), ("ticket", anna), ("callback", None)]:
        filing = Filing(kind, kind, "Subject", "Text", customer)
        bench.deployment.run_task(partial(desk.file, filing))
        assert bench.deployment.run_task(partial(desk.has, filing))
    probe(bench, "hubspot")
    used = set()
    for request in hubspot.requests:
        asked = f"{request.method} {request.path.removeprefix('/crm/').replace('/2026-09', '')}"
        (route,) = (each for each in HUBSPOT if re.fullmatch(each, asked))
        used.add(route)
        params, reply = HUBSPOT[route]
        if params:
            module = import_module(f"hubspot_sdk.types.crm.{params}")
            kind = getattr(module, module.__all__[0])
            check_sdk_params(kind, request.json(), in_path=["fromObjectType"])
        # The SDK has no null for a property without a value, which HubSpot does send.
        body = request.response.body.replace(": null", ': ""')
        getattr(crm, reply).model_validate_json(body, strict=True)
    assert used == HUBSPOT.keys()
