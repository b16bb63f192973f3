"""boto3's resource layer.

pip install boto3
python3 resource_layer.py http://127.0.0.1:8000
"""

import sys
from decimal import Decimal

import boto3
from boto3.dynamodb.conditions import Attr, Key

dynamodb = boto3.resource("dynamodb", endpoint_url=sys.argv[1])
orders = dynamodb.create_table(
    TableName="orders",
    BillingMode="PAY_PER_REQUEST",
    AttributeDefinitions=[
        {"AttributeName": "customer", "AttributeType": "S"},
        {"AttributeName": "number", "AttributeType": "N"},
    ],
    KeySchema=[
        {"AttributeName": "customer", "KeyType": "HASH"},
        {"AttributeName": "number", "KeyType": "RANGE"},
    ],
)
orders.wait_until_exists()
with orders.batch_writer() as batch:
    for number in range(30):
        batch.put_item(Item={"customer": "c1", "number": number, "price": Decimal("1.50") * number})


def show():
    reply = orders.query(
        KeyConditionExpression=Key("customer").eq("c1"), FilterExpression=Attr("price").gt(40)
    )
    print(reply["Count"], reply["ResponseMetadata"]["HTTPHeaders"]["cache-status"])


show()
show()
orders.update_item(
    Key={"customer": "c1", "number": 0},
    UpdateExpression="SET price = :price",
    ConditionExpression=Attr("price").eq(0),
    ExpressionAttributeValues={":price": 99},
)
show()
