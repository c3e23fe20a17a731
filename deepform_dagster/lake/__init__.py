"""Storage: PDFs by hash and Parquet shards behind manifests, on a disk or in S3."""
