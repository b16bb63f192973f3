"""The sensor-readings walk-through with boto3, against the endpoint given."""

import sys

import boto3

TABLE = "boto3-readings"
KEY = {"device": {"S": "d1"}, "ts": {"N": "1"}}
db = boto3.client("dynamodb", endpoint_url=sys.argv[1])


def reading(ts):
    return {"device": {"S": "d1"}, "ts": {"N": str(ts)}, "celsius": {"N": f"2{ts}.50"}}


db.create_table(
    TableName=TABLE,
    BillingMode="PAY_PER_REQUEST",
    AttributeDefinitions=[
        {"AttributeName": "device", "AttributeType": "S"},
        {"AttributeName": "ts", "AttributeType": "N"},
    ],
    KeySchema=[
        {"AttributeName": "device", "KeyType": "HASH"},
        {"AttributeName": "ts", "KeyType": "RANGE"},
    ],
)
assert db.describe_table(TableName=TABLE)["Table"]["TableStatus"] == "ACTIVE"
db.put_item(TableName=TABLE, Item=reading(1))
db.batch_write_item(RequestItems={TABLE: [{"PutRequest": {"Item": reading(ts)}} for ts in range(2, 6)]})

for _ in range(2):
    assert db.get_item(TableName=TABLE, Key=KEY)["Item"]["celsius"] == {"N": "21.5"}
    newest_first = db.query(
        TableName=TABLE,
        KeyConditionExpression="device = :d",
        ExpressionAttributeValues={":d": {"S": "d1"}},
        ScanIndexForward=False,
    )
    assert [item["ts"]["N"] for item in newest_first["Items"]] == ["5", "4", "3", "2", "1"]

pages = db.get_paginator("scan").paginate(
    TableName=TABLE,
    ScanFilter={"celsius": {"ComparisonOperator": "GT", "AttributeValueList": [{"N": "23"}]}},
    PaginationConfig={"PageSize": 2},
)
assert [page["Count"] for page in pages] == [0, 2, 1]

db.delete_item(TableName=TABLE, Key=KEY)
assert "Item" not in db.get_item(TableName=TABLE, Key=KEY)
db.delete_table(TableName=TABLE)
