# One image for the seven services and the seed. The build context is the folder above this one.
ARG PYTHON_IMAGE=python:3.13-slim
FROM ${PYTHON_IMAGE}

# Tells the suite's report which services are still the reference's.
LABEL ledgerline.reference=true
ENV HOST=0.0.0.0 PYTHONUNBUFFERED=1
WORKDIR /app

COPY reference/requirements.txt ./
RUN pip install --no-cache-dir --disable-pip-version-check --requirement requirements.txt

COPY contracts/ledgerline_contracts ledgerline_contracts
COPY reference/ledgerline_reference ledgerline_reference
COPY reference/ledgerline_instrumented ledgerline_instrumented
# The user below cannot write byte code, so each start would otherwise compile anew. The official
# base image comes without that of the standard library.
RUN python -m compileall -q . && chmod -R a+rX . \
    && python -c "import ledgerline_reference.common.server, aiohttp, asyncpg"

USER 65534:65534
CMD ["python", "-m", "ledgerline_reference", "gateway"]
