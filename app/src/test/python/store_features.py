"""Backs up, restores, exports and imports the table "items" through boto3, and prints what each copy holds."""
import sys
import time

import boto3

db = boto3.client("dynamodb", endpoint_url=sys.argv[1])
QUICKLY = {"Delay": 0.05, "MaxAttempts": 600}


def put(value):
    db.put_item(TableName="items", Item={"pk": {"S": "a"}, "v": {"S": value}})


def show(table):
    db.get_waiter("table_exists").wait(TableName=table, WaiterConfig=QUICKLY)
    print(table, db.get_item(TableName=table, Key={"pk": {"S": "a"}})["Item"]["v"]["S"])


def export(**options):
    arn = db.export_table_to_point_in_time(S3Bucket="files", **options)["ExportDescription"]["ExportArn"]
    for _ in range(QUICKLY["MaxAttempts"]):
        description = db.describe_export(ExportArn=arn)["ExportDescription"]
        if description["ExportStatus"] != "IN_PROGRESS":
            return description
        time.sleep(QUICKLY["Delay"])


put("first")
recovery = db.update_continuous_backups(
    TableName="items", PointInTimeRecoverySpecification={"PointInTimeRecoveryEnabled": True}
)["ContinuousBackupsDescription"]["PointInTimeRecoveryDescription"]
backup = db.create_backup(TableName="items", BackupName="nightly")["BackupDetails"]["BackupArn"]
put("second")

db.restore_table_from_backup(TargetTableName="from-backup", BackupArn=backup)
show("from-backup")
db.restore_table_to_point_in_time(
    SourceTableName="items", TargetTableName="from-time", RestoreDateTime=recovery["EarliestRestorableDateTime"]
)
show("from-time")

source = db.describe_backup(BackupArn=backup)["BackupDescription"]["SourceTableDetails"]
export(TableArn=source["TableArn"], ExportFormat="ION")
manifest = export(TableArn=source["TableArn"])["ExportManifest"]
db.import_table(
    S3BucketSource={"S3Bucket": "files", "S3KeyPrefix": manifest.replace("manifest-summary.json", "data/")},
    InputFormat="DYNAMODB_JSON",
    InputCompressionType="GZIP",
    TableCreationParameters={
        "TableName": "imported",
        "KeySchema": source["KeySchema"],
        "AttributeDefinitions": [{"AttributeName": "pk", "AttributeType": "S"}],
        "BillingMode": source["BillingMode"],
    },
)
show("imported")
print(len(db.list_exports()["ExportSummaries"]), "exports,", len(db.list_imports()["ImportSummaryList"]), "import")
