apiVersion: v2
name: joins
version: 1.0.0
