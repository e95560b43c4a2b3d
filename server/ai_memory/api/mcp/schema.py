"""JSON Schema in the small subset that Gemini, Bedrock and Moonshot all accept."""

from pydantic import BaseModel

from ai_memory.common.json_object import Json

_KEPT = ("type", "description", "enum", "required")


def plain_schema(model: type[BaseModel]) -> Json:
    """No references, unions, formats or defaults. The model still checks all of those."""
    full = model.model_json_schema()

    def simplify(schema: Json) -> Json:
        if "anyOf" in schema:
            schema = schema["anyOf"][0] | schema
        if "$ref" in schema:
            schema = full["$defs"][schema["$ref"].rpartition("/")[2]] | schema
        plain = {key: schema[key] for key in _KEPT if key in schema}
        if "items" in schema:
            plain["items"] = simplify(schema["items"])
        if "properties" in schema:
            plain["properties"] = {
                name: simplify(field) for name, field in schema["properties"].items()
            }
        return plain

    return simplify(full)
