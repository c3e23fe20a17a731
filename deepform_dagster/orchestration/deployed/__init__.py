"""Entry points of the services in docker-compose.yml."""
