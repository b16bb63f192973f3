"""Times GetItem hits through boto3: sdk.py ENDPOINT TABLE ROUNDS"""

import json
import sys
import time

import boto3
from botocore import UNSIGNED
from botocore.config import Config

ENDPOINT, TABLE, ROUNDS = sys.argv[1:]
KEYS = 1000
SETTINGS = {
    "defaults": {},
    # The retry handler is also what checks the reply's CRC32.
    "no retries": {"retries": {"total_max_attempts": 1}},
    "no parameter validation": {"parameter_validation": False},
    "unsigned": {"signature_version": UNSIGNED},
    "no validation, unsigned": {"parameter_validation": False, "signature_version": UNSIGNED},
}


def connect(setting):
    return boto3.client(
        "dynamodb",
        endpoint_url=ENDPOINT,
        region_name="us-east-1",
        aws_access_key_id="dummy",
        aws_secret_access_key="dummy",
        config=Config(**setting),
    )


def one_round(client):
    micros = []
    for number in range(KEYS):
        key = {"pk": {"S": f"user#{10_000_000 + number}"}, "sk": {"N": "0"}}
        start = time.perf_counter()
        reply = client.get_item(TableName=TABLE, Key=key)
        micros.append((time.perf_counter() - start) * 1e6)
        if reply["Item"]["pk"] != key["pk"]:
            sys.exit("boto3 got another item")
    return micros


clients = {name: connect(setting) for name, setting in SETTINGS.items()}
rounds = {name: [] for name in clients}
for _ in range(int(ROUNDS)):
    for name, client in clients.items():
        rounds[name].append(one_round(client))
print(json.dumps(rounds))
